"""Searches the raw bytes of a library for text that should have been purged."""


def find_files_containing(directory, *words):
    """Return the top-level entries of `directory` that contain one of the lower-case `words`, in any letter case."""
    files = (file for file in directory.rglob("*") if file.is_file())
    return {
        file.relative_to(directory).parts[0]
        for file in files
        if any(word.encode() in content for content in [file.read_bytes().lower()] for word in words)
    }
