"""Keeps requests away from link-local and cloud metadata addresses. Loopback and private ones are where bots live."""

import asyncio
import errno
import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any

REFUSED_NETWORKS = [
    ip_network(network)
    for network in (
        "169.254.0.0/16",
        "fe80::/10",
        "fd00:ec2::/32",  # AWS
        "fd20:ce::254",  # Google Cloud
        "168.63.129.16",  # Azure
        "100.100.100.200",  # Alibaba Cloud
        "192.0.0.192",  # Oracle Cloud
    )
]
# A proxy may know these where this machine does not.
_METADATA_NAMES = {"metadata.google.internal", "metadata.goog", "instance-data.ec2.internal"}
# Mapped, compatible, translated and NAT64 addresses end in the IPv4 address that they lead to.
_ENDING_IN_IPV4 = [ip_network(network) for network in ("::ffff:0:0/96", "::/96", "::ffff:0:0:0/96", "64:ff9b::/32")]


class RefusedAddressError(OSError):
    def __init__(self) -> None:
        super().__init__(errno.EACCES, "it is a link-local or cloud metadata address, which Turnproof never calls")


def is_refused(host: str) -> bool:
    try:
        address = ip_address(host.partition("%")[0])
    except ValueError:
        return host.lower().rstrip(".") in _METADATA_NAMES
    forms = [address]
    if isinstance(address, IPv6Address):
        if any(address in network for network in _ENDING_IN_IPV4):
            forms.append(IPv4Address(address.packed[-4:]))
        if address.sixtofour:
            forms.append(address.sixtofour)
    return any(form in network for form in forms for network in REFUSED_NETWORKS)


def guarded_socket(found: tuple[Any, ...]) -> socket.socket:
    """Checks the very address that is about to be dialled, so a name cannot resolve differently afterwards."""
    family, kind, protocol, _, address = found
    if is_refused(address[0]):
        raise RefusedAddressError
    return socket.socket(family, kind, protocol)


async def check_for_proxy(host: str) -> None:
    """A proxy resolves names itself, so all that can be checked is what this machine knows of the host."""
    if is_refused(host):
        raise RefusedAddressError
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except OSError:
        return
    if any(is_refused(str(address[0])) for *_, address in found):
        raise RefusedAddressError
