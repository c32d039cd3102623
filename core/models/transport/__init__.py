"""The HTTP of a call: keys, certificates, proxies and faults."""
