"""Builds each Cython source in kernels/ into a module of annotator.kernels."""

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
                [source.as_posix()],
                include_dirs=["kernels"],
                extra_compile_args=["-g0"],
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
