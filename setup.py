"""Builds each Cython source in kernels/ into a module of annotator.kernels."""

from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

setup(
    ext_modules=cythonize(
        [
            Extension(f"annotator.kernels.{source.stem}", [source.as_posix()], include_dirs=["kernels"])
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
    )
)
