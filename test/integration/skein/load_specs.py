"""Loads specs as `skein application submit` does, up to the message that it sends, and prints them as JSON."""

import json
import sys

import skein

specs = [skein.ApplicationSpec.from_file(path) for path in sys.argv[1:]]
for spec in specs:
    spec.to_protobuf()
print(json.dumps([spec.to_dict() for spec in specs]))
