"""The loops of the prepare stage. They share a module because each module takes seconds to compile."""

from cpython.mem cimport PyMem_Calloc, PyMem_Free
from cpython.object cimport PyTypeObject
from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.math cimport INFINITY
from libc.stdint cimport UINT32_MAX, int8_t, int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp

import re
import secrets
from sys import intern

import numpy as np

cdef extern from "Python.h":
    void PyObject_GC_UnTrack(void* item)
    object new_tuple "PyTuple_Type.tp_new"(PyTypeObject* kind, tuple arguments, void* keywords)
    Py_UCS4 character_at "PyUnicode_READ_CHAR"(object text, Py_ssize_t index)

cdef uint64_t GOLDEN_RATIO = 0x9E3779B97F4A7C15  # A product with it spreads keys over a hash table.


cdef inline object untracked(item):
    """Hides from the garbage collector a tuple that is in no cycle. It would walk the whole cache often."""
    PyObject_GC_UnTrack(<void*>item)
    return item


cdef inline object named(type kind, tuple values):
    """A named tuple, untracked, and made without its constructor in Python."""
    if not issubclass(kind, tuple):
        raise TypeError("expected a kind of tuple")
    return untracked(new_tuple(<PyTypeObject*>kind, (values,), NULL))


include "scanning.pxi"
include "strings.pxi"
include "morfeusz.pxi"
include "pieces.pxi"
include "unigram.pxi"
include "splitting.pxi"
