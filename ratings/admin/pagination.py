"""Pagination whose cost does not grow with the table."""

from functools import cached_property
from typing import Any

from django.contrib.admin.views.main import ChangeList
from django.core.paginator import Page, Paginator
from django.http import HttpRequest

# A filtered list is counted only this far past the requested page.
LOOKAHEAD_ROWS = 1000
MAX_PAGE_NUMBER = 10**6


class KeysFirstPaginator(Paginator):
    """Selects a page's primary keys first, then loads only those rows."""

    object_list: Any
    requested_page = 1

    @cached_property
    def _offset(self) -> int:
        return (min(max(self.requested_page, 1), MAX_PAGE_NUMBER) - 1) * self.per_page

    @cached_property
    def _filtered_keys(self) -> list[Any] | None:
        """The keys from the requested page to the lookahead limit, or None without a filter."""
        if not self.object_list.query.has_filters():
            return None
        keys = self.object_list.values_list("pk", flat=True)
        return list(keys[self._offset : self._offset + self.per_page + LOOKAHEAD_ROWS])

    @cached_property
    def count(self) -> int:
        keys = self._filtered_keys
        if keys is None or (self._offset and not keys):
            return self.object_list.count()
        return self._offset + len(keys)

    @property
    def is_count_truncated(self) -> bool:
        return len(self._filtered_keys or ()) == self.per_page + LOOKAHEAD_ROWS

    def page(self, number: int | str) -> Page:
        page = super().page(number)
        start, end = max(page.start_index() - 1, 0), page.end_index()
        keys = self.object_list.values_list("pk", flat=True)
        if self._filtered_keys is not None and start == self._offset:
            keys = self._filtered_keys[: self.per_page]
        elif start > self.count / 2:
            keys = keys.reverse()[self.count - end : self.count - start]
        else:
            keys = keys[start:end]
        page.object_list = self.object_list.filter(pk__in=list(keys))
        return page


class KeysFirstChangeList(ChangeList):
    def get_ordering_field(self, field_name: Any) -> Any:
        # Django would sort by any column named in the URL, even one without an index.
        is_sortable = field_name in (self.sortable_by or ())
        return super().get_ordering_field(field_name) if is_sortable else None

    def get_results(self, request: HttpRequest) -> None:
        super().get_results(request)
        if not self.multi_page:
            # Django bypasses the paginator for a single page, and would repeat the scan.
            self.result_list = self.paginator.page(1).object_list
