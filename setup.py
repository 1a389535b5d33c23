"""Builds each Cython source in kernels/, and the C in a folder of its name, into annotator.kernels."""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

setup(
    options={"build_ext": {"parallel": os.cpu_count()}},
    ext_modules=cythonize(
        [
            Extension(
                f"annotator.kernels.{source.stem}",
                [path.as_posix() for path in (source, *sorted(source.with_suffix("").glob("*.c")))],
                depends=[path.as_posix() for path in source.with_suffix("").glob("*.h")],
                include_dirs=["kernels"],
                # If the compiler chose where to fuse products and sums, results would vary by processor.
                extra_compile_args=["-g0", "-ffp-contract=off"],
            )
            for source in sorted(Path("kernels").glob("*.pyx"))
        ],
        build_dir="build/cython",
        compiler_directives={
            "language_level": 3,
            "boundscheck": False,
            "wraparound": False,
            "cdivision": True,
            "initializedcheck": False,
        },
    ),
)
