"""What counts as one address, for the limits that go by address."""

import ipaddress


def network_of(address: str) -> str:
    """One IPv6 subscriber holds a whole /64, which therefore counts as one address."""
    try:
        parsed = ipaddress.IPv6Address(address)
    except ValueError:
        return address or "unknown"
    return str(parsed.ipv4_mapped or ipaddress.IPv6Network((int(parsed), 64), strict=False))
