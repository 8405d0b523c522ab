"""`boto_client` needs the `aws` extra, so tests/services/test_object_store.py covers it."""

from apache_beam.io.filesystems import FileSystems
from apache_beam.options.pipeline_options import PipelineOptions

from sdsum.storage.beam_private import file_system_options


def test_the_options_that_were_set_come_back():
    before, options = file_system_options(), PipelineOptions([])
    FileSystems.set_options(options)
    try:
        assert file_system_options() is options
    finally:
        FileSystems.set_options(before)
