"""The loops of the prepare stage. They share a module because each module takes seconds to compile."""

from cpython.mem cimport PyMem_Calloc, PyMem_Free
from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.math cimport INFINITY
from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcmp, memcpy

import re
from sys import intern

import numpy as np

cdef extern from "Python.h":
    void PyObject_GC_UnTrack(void* item)


cdef inline object untracked(item):
    """Hides from the garbage collector a tuple that is in no cycle. It would walk the whole cache often."""
    PyObject_GC_UnTrack(<void*>item)
    return item


cdef inline object named(kind, tuple values):
    """A named tuple, made without its constructor in Python."""
    return untracked(tuple.__new__(kind, values))


include "scanning.pxi"
include "morfeusz.pxi"
include "pieces.pxi"
include "unigram.pxi"
include "splitting.pxi"
