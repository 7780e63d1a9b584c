"""llama.cpp, through llama-cpp-python's C interface.

The `Llama` class would redirect the whole process's output while it loads, obey control tokens that a document
holds, and read a prompt with no way to stop.
"""
