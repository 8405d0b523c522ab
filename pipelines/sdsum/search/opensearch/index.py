"""An index on a server: creating it, asking what it holds, and changing it."""

import datetime
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from sdsum.search.documents import Source
from sdsum.search.opensearch.bulk import send
from sdsum.search.opensearch.client import Client, ServerError
from sdsum.search.opensearch.mapping import FORMAT, index_definition, properties
from sdsum.search.syncing import Counts, DateChange, Refusal
from sdsum_core.errors import SdsumError, UsageError

PAGE = 5_000


@dataclass
class RemoteIndex:
    client: Client
    name: str
    is_cache = False

    def prepare(self) -> None:
        """Create the index or, if it exists, check that sdsum made it and add the fields that it lacks."""
        try:
            self.client.indices.refresh(index=self.name)
        except ServerError as error:
            if error.kind != "index_not_found_exception":
                raise
            self._create(index_definition())
            return
        known = self._checked_mapping().get("properties", {})
        if missing := {name: field for name, field in properties().items() if name not in known}:
            self.client.indices.put_mapping(index=self.name, body={"properties": missing})

    def counts(self) -> Counts:
        counts: Counts = defaultdict(dict)
        days = {"field": "broadcast_date", "fixed_interval": "1d", "format": "strict_date"}
        for key, count in self._groups({"match_all": {}}, {"date": {"date_histogram": days}}):
            counts[datetime.date.fromisoformat(key["date"])][Source(key["dataset"], key["stamp"])] = count
        return dict(counts)

    def sources(self, date: datetime.date) -> dict[str, Source]:
        on_date = {"term": {"broadcast_date": date.isoformat()}}
        groups = self._groups(on_date, {"story_id": {"terms": {"field": "story_id"}}})
        return {key["story_id"]: Source(key["dataset"], key["stamp"]) for key, _ in groups}

    def apply(self, changes: Iterable[DateChange]) -> list[Refusal]:
        refusals = list(send(self.client, self.name, changes))
        self.client.indices.refresh(index=self.name)
        return refusals

    def _groups(self, query: dict[str, Any], key: dict[str, Any]) -> Iterator[tuple[dict[str, str], int]]:
        """Yield counts by `key` and source. Documents that sdsum didn't write have none, and are left out."""
        keys = [key, *({field: {"terms": {"field": field}}} for field in Source._fields)]
        composite: dict[str, Any] = {"size": PAGE, "sources": keys}
        while True:
            request = {"size": 0, "query": query, "aggs": {"groups": {"composite": composite}}}
            answer = self.client.search(index=self.name, body=request, allow_partial_search_results=False)
            page = answer["aggregations"]["groups"]
            yield from ((bucket["key"], bucket["doc_count"]) for bucket in page["buckets"])
            if len(page["buckets"]) < PAGE:
                return
            composite["after"] = page["after_key"]

    def _create(self, definition: dict[str, Any]) -> None:
        try:
            self.client.indices.create(index=self.name, body=definition)
        except ServerError as error:
            # A cluster that balances over zones wants a copy in each, even where its own default is fewer.
            zones = re.search(r"awareness attributes \[(\d+)\]", str(error))
            if zones and "auto_expand_replicas" not in definition["settings"]:
                definition["settings"]["auto_expand_replicas"] = f"0-{int(zones[1]) - 1}"
                self._create(definition)
            elif error.kind != "resource_already_exists_exception":  # another run was quicker
                raise

    def _checked_mapping(self) -> dict[str, Any]:
        found = self.client.indices.get_mapping(index=self.name)
        where = f"{self.client.url}: the index {self.name!r}"
        if len(found) != 1:
            raise UsageError(f"{where} stands for {len(found)} indexes; name one of them with --index")
        (described,) = found.values()
        version = described["mappings"].get("_meta", {}).get("sdsum_format")
        if version is None:
            raise UsageError(
                f"{where} was not created with sdsum's settings, and is left alone; name another with --index"
            )
        if version > FORMAT:
            raise SdsumError(f"{where} was created by a later release (format {version}); upgrade sdsum")
        return described["mappings"]
