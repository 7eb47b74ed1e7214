"""Prints, for each host, the connections that the access list lets it open."""

import csv
import json
import sys
from ipaddress import ip_address, ip_network
from pathlib import Path

PORTS = [22, 80, 443, 445, 502, 3389, 4839, 4840, 4843, 4844, 5432, 8530, 8531]


def parse(line: str) -> tuple:
    sequence, action, source, destination, port = line.lower().split()
    networks = [ip_network("0.0.0.0/0" if text == "any" else text, strict=False) for text in (source, destination)]
    ends = [0, 65535] if port == "any" else [int(end) for end in port.split("-")]
    return int(sequence), {"permit": True, "deny": False}[action], *networks, range(ends[0], ends[-1] + 1)


def permitted(source: str, destination: str, port: int) -> bool:
    for _, permit, sources, destinations, ports in rules:
        if port in ports and hosts[source] in sources and hosts[destination] in destinations:
            return permit
    return False


def reachable(source: str) -> str:
    tried = ((other, port) for other in hosts if other != source for port in PORTS)
    return " ".join(f"{other}:{port}" for other, port in tried if permitted(source, other, port))


lines = [line.partition("#")[0].strip() for line in Path(sys.argv[1]).read_text("utf-8-sig").splitlines()]
rules = sorted(map(parse, filter(None, lines)), key=lambda rule: rule[0])
if not any(rule[1] for rule in rules):
    sys.exit("The access list permits nothing.")
with Path("input/hosts.csv").open() as plan:
    hosts = {row["host"]: ip_address(row["address"]) for row in csv.DictReader(plan)}
print(json.dumps({host: reachable(host) for host in hosts}))
