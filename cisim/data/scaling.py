"""Feature scaling, z = (x − offset) / span, and the way back to the data's own units."""

from dataclasses import dataclass

import numpy as np

from cisim.aliases import Floats


@dataclass(frozen=True)
class Scaler:
    offset: Floats
    span: Floats

    @classmethod
    def fit(cls, X: Floats, method: str) -> "Scaler":
        """`method` is none, minmax, global (one range for all features) or standard."""
        offset, span = np.zeros(X.shape[1]), np.ones(X.shape[1])
        if method == "minmax":
            offset, span = X.min(axis=0), np.ptp(X, axis=0)
        elif method == "global":
            offset, span = offset + X.min(), span * np.ptp(X)
        elif method == "standard":
            # A constant column must become exactly 0; its rounded mean would leave a residue to be blown up.
            varies = np.ptp(X, axis=0) > 0
            offset, span = np.where(varies, X.mean(axis=0), X[0]), np.where(varies, X.std(axis=0), 0.0)
        return cls(offset, np.where(span > 0, span, 1.0))

    def scale(self, X: Floats) -> Floats:
        if not self.offset.any() and (self.span == 1).all():
            return np.ascontiguousarray(X)
        return np.ascontiguousarray((X - self.offset) / self.span)

    def unscale(self, Z: Floats) -> Floats:
        return Z * self.span + self.offset

    def unscale_weights(self, w: Floats) -> Floats:
        """Weights (bias first, along the last axis) that give on x what `w` gives on z."""
        slopes = w[..., 1:] / self.span
        return np.concatenate([(w[..., 0] - slopes @ self.offset)[..., None], slopes], axis=-1)

    def scale_weights(self, w: Floats) -> Floats:
        """The inverse of `unscale_weights`."""
        return np.concatenate([(w[..., 0] + w[..., 1:] @ self.offset)[..., None], w[..., 1:] * self.span], axis=-1)
