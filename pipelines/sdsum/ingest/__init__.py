"""From what recognisers and captioners write to sentence Avro.

A transcript is read into spans (`formats/`), cleaned (`cleaning/`), cut into sentences (`sentences/`) and
stories (`stories.py`), and stored in place of what it gave before (`output/`). `run.py` joins these steps.
"""
