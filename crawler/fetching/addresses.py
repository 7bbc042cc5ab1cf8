"""Which network addresses a crawl may connect to."""

from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

Network = IPv4Network | IPv6Network


def networks(*names: str) -> tuple[Network, ...]:
    return tuple(ip_network(name) for name in names)


PRIVATE_NETWORKS = networks(
    "127.0.0.0/8", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "::1/128", "fc00::/7"
)
# Cloud hosts hand out credentials at these, so no setting opens them.
_METADATA = networks(
    "169.254.0.0/16", "fe80::/10", "100.100.100.200/32", "168.63.129.16/32", "fd00:ec2::/32", "fd20:ce::/32"
)
# `is_global` wrongly holds for some of these, depending on the release of Python.
_SPECIAL = networks("192.0.0.0/24", "192.88.99.0/24", "fec0::/10", "64:ff9b:1::/48")
_NAT64 = ip_network("64:ff9b::/96")


@dataclass(frozen=True)
class AddressPolicy:
    """Public addresses, and those in `allowed`."""

    allowed: tuple[Network, ...] = ()

    def permits(self, text: str) -> bool:
        address = _unwrapped(ip_address(text))
        if any(address in network for network in _METADATA):
            return False
        if any(address in network for network in self.allowed):
            return True
        is_special = address.is_multicast or address.is_reserved or any(address in each for each in _SPECIAL)
        return address.is_global and not is_special


def _unwrapped(address: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    """The IPv4 address that an IPv6 address stands for, if it does."""
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address
