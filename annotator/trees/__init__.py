"""Dependency trees, hybrid trees and their spines, and nested entities."""
