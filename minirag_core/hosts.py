"""Classifies host names. Quick to import."""

from ipaddress import ip_address


def is_local_host(name: str) -> bool:
    """Return whether a connection to `name` stays on this computer."""
    try:
        address = ip_address(name)
    except ValueError:
        return name == "localhost"
    return address.is_loopback or address.is_unspecified
