"""Avro container files, decoded straight to Arrow columns."""
