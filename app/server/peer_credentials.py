"""Identifies the local user behind a TCP connection, through Linux's sock_diag(7) interface."""

import os
import socket
import struct
import sys
from ipaddress import ip_address

type SocketAddress = tuple[str, int]

_NETLINK_SOCK_DIAG = 4
_SOCK_DIAG_BY_FAMILY = 20
_NLM_F_REQUEST = 1
_ALL_STATES = _NO_COOKIE = 0xFFFFFFFF
_TCP_LISTEN = 10
_HEADER = struct.Struct("=IHHII")  # nlmsghdr: length, type, flags, sequence number, port id
_REQUEST = struct.Struct("=BBxxI2s2s16s16sIII")  # inet_diag_req_v2
_RESPONSE = struct.Struct("=xB62xII")  # inet_diag_msg: state, uid, inode


def is_same_user(client: SocketAddress, server: SocketAddress) -> bool:
    """Return whether the socket at `client` belongs to this process's user. False if that cannot be established."""
    if sys.platform != "linux":
        return False
    try:
        return _query_uid(client, server) == os.geteuid()
    except OSError, ValueError:  # a sandbox or kernel without sock_diag, or an address that is not IP
        return False


def can_identify_users() -> bool:
    """Probe `is_same_user` on a loopback connection of this process."""
    with socket.create_server(("127.0.0.1", 0)) as listener, socket.create_connection(listener.getsockname()) as client:
        return is_same_user(client.getsockname(), listener.getsockname())


def _query_uid(client: SocketAddress, server: SocketAddress) -> int | None:
    source, destination = ip_address(client[0]), ip_address(server[0])
    request = _REQUEST.pack(
        socket.AF_INET if source.version == 4 else socket.AF_INET6,
        socket.IPPROTO_TCP,
        _ALL_STATES,
        client[1].to_bytes(2),
        server[1].to_bytes(2),
        source.packed,
        destination.packed,
        0,  # any interface
        _NO_COOKIE,
        _NO_COOKIE,
    )
    with socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, _NETLINK_SOCK_DIAG) as netlink:
        netlink.send(_HEADER.pack(_HEADER.size + len(request), _SOCK_DIAG_BY_FAMILY, _NLM_F_REQUEST, 0, 0) + request)
        response = netlink.recv(4096, socket.MSG_DONTWAIT)  # the kernel queues its response during `send`
    if _HEADER.unpack_from(response)[1] != _SOCK_DIAG_BY_FAMILY:  # NLMSG_ERROR: no such socket
        return None
    state, uid, inode = _RESPONSE.unpack_from(response, _HEADER.size)
    # A closed socket has inode 0 and can report uid 0, which would pass as root. If the connection is gone, the
    # lookup falls back to a listener on the client's port, which can belong to any user.
    return int(uid) if inode and state != _TCP_LISTEN else None
