"""Every finding's probability in each of some states. A state raises only a few above a baseline, so it is sparse."""

import numpy as np
from scipy.sparse import csc_array, csr_array

from core.arrays import Floats, Ints
from core.belief import Statistic
from core.lazy import cached_property
from core.logs import log_of


class Table:
    """The states come in equal blocks, and `baselines` is `[blocks, findings]`. `raised` is `[states, findings]`."""

    def __init__(self, baselines: Floats, raised: csr_array) -> None:
        self.baselines, self.raised = baselines, raised
        self._block_size = raised.shape[0] // len(baselines)
        self._terms: dict[Statistic, tuple[Floats, csc_array]] = {}

    def total(self, statistic: Statistic, weights: Floats) -> Floats:
        """`[subjects, findings]`: the sum over states of `[subjects, states]` weights times the statistic."""
        if statistic not in self._terms:
            base = statistic(self.baselines)
            differences = statistic(self.raised.data) - base.take(self._under)
            layout = self.raised.indices, self.raised.indptr
            self._terms[statistic] = base, csc_array((differences, *layout), self.raised.shape[::-1])
        base, transposed = self._terms[statistic]
        blocks = weights.reshape(len(weights), len(base), -1).sum(axis=2)
        return np.asarray(blocks @ base + (transposed @ weights.T).T)

    def rows(self, states: Ints) -> Floats:
        """`[states, findings]`, dense."""
        rows: Floats = self.raised[states].toarray()
        baselines = self.baselines[states // self._block_size] if len(self.baselines) > 1 else self.baselines
        return np.maximum(rows, baselines, out=rows)

    def columns(self, findings: Ints) -> Floats:
        """`[states, findings]`, dense."""
        baselines = self.baselines[:, findings].repeat(self._block_size, axis=0)
        return np.asarray(np.maximum(self._by_finding[:, findings].toarray(), baselines))

    @cached_property
    def logs(self) -> Floats:
        """`[findings, states]`, dense, so only for a small table."""
        return log_of(np.ascontiguousarray(self.rows(np.arange(self.raised.shape[0])).T))

    @cached_property
    def _under(self) -> Ints:
        """For each entry of `raised`, the flat place of its baseline."""
        entries = np.diff(self.raised.indptr[:: self._block_size])
        return np.asarray(self.raised.indices + np.arange(len(entries)).repeat(entries) * self.raised.shape[1], np.intp)

    @cached_property
    def _by_finding(self) -> csc_array:
        return self.raised.tocsc()
