"""Maximum likelihood for a logistic model with random intercepts, nested or crossed.

The parameters are each condition's log-odds, then each factor's SD. The intercepts are integrated
out by Laplace's approximation or, for one factor, by adaptive Gauss-Hermite quadrature: the two
methods of lme4's glmer. The gradient is exact, which is what makes this the faster of the two.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.linalg.lapack import dpotrf, dpotrs
from scipy.optimize import minimize
from scipy.special import expit, logit
from threadpoolctl import ThreadpoolController

from tomlab.stats.counts import CONDITION, LEVELS, Counts, with_alike_levels_as_one

Array = NDArray[np.float64]
Indices = NDArray[np.intp]

_LARGEST_SD = 30.0
_STEP, _NEAR_ZERO = 1e-5, 0.01
_AMPLE_ROWS = 300  # fewer can have a second peak, far from an SD of 0
_THREADS = ThreadpoolController()


@dataclass(frozen=True)
class Fit:
    log_odds: list[float]
    covariance: list[list[float]]
    sds: list[float]
    log_likelihood: float  # without the binomial coefficients


def maximise(counts: Counts, points: int) -> Fit | None:
    """The best fit, or None if the likelihood has no clear peak."""
    with _THREADS.limit(limits=1):  # at this size, further threads only wait for each other
        return _maximise(_Model(counts, points))


def _maximise(model: "_Model") -> Fit | None:
    pooled = logit(model.by_condition(model.successes) / model.by_condition(model.trials))
    factors = len(model.levels)
    bounds = [(-200.0, 200.0)] * len(pooled) + [(-_LARGEST_SD, _LARGEST_SD)] * factors
    # An SD may go negative, as the likelihood is symmetric: 0 is then no boundary to stick to.
    best, places = np.append(pooled, [0.0] * factors), np.arange(len(bounds))
    loss = model.loss(best)[0]
    for sd in (0.7, 2.0):
        start = np.append(pooled, [sd] * factors)
        found = minimize(model.loss, start, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-9)
        if found.fun < loss:
            best, loss = found.x, found.fun
        for at in places[len(pooled) :]:
            without = np.where(places == at, 0.0, best)
            if model.loss(without)[0] <= loss + 1e-7:
                best = without
        # At an SD of 0 the slope is always 0. Look again, unless the loss rises beside it.
        is_zero = (best == 0) & (places >= len(pooled))
        slopes = model.loss(best + _NEAR_ZERO * is_zero)[1][is_zero]
        is_peak = not is_zero.any() or (model.is_ample and (slopes > 0).all())
        if is_peak and (fit := _polished(model, best.copy(), len(pooled))):
            return fit
    return _polished(model, best, len(pooled))


def _polished(model: "_Model", parameters: Array, conditions: int) -> Fit | None:
    """Newton's steps, for all but the SDs that are 0."""
    free = np.append(np.arange(conditions), conditions + np.flatnonzero(parameters[conditions:]))
    for _ in range(10):
        curvature = model.curvature(parameters, free)
        sds = np.abs(parameters[conditions:])
        if sds.max() >= _LARGEST_SD or np.linalg.eigvalsh(curvature)[0] <= 1e-6:
            return None
        covariance = np.linalg.inv(curvature)
        loss, slope = model.loss(parameters)
        step = covariance @ slope[free]
        if np.abs(step).max() < 1e-7:
            fixed = covariance[:conditions, :conditions].tolist()
            return Fit(parameters[:conditions].tolist(), fixed, sds.tolist(), -loss)
        parameters[free] -= step
    return None


def _sums(places: Indices, values: Array, size: int = 0) -> Array:
    return np.asarray(np.bincount(places, values, size), dtype=np.float64)


class _Model:
    """The intercepts are standardised, and stand in one vector: the largest factor's come first."""

    def __init__(self, rows: Counts, points: int) -> None:
        self.is_ample = len(rows) >= _AMPLE_ROWS
        self.largest = int(rows[:, LEVELS:].max(axis=0).argmax())
        self.copies = np.ones(rows[:, LEVELS + self.largest].max() + 1, np.intp)
        if points == 1:
            rows, self.copies = with_alike_levels_as_one(rows, self.largest)
        self.successes, self.trials = rows[:, :CONDITION].T.astype(float, order="C")
        self.conditions, levels = rows[:, CONDITION].copy(), rows[:, LEVELS:].T.copy()
        sizes = levels.max(axis=1) + 1
        self.others = [k for k in range(len(sizes)) if k != self.largest]
        order = [self.largest, *self.others]
        starts = np.empty_like(sizes)
        starts[order] = np.cumsum(sizes[order]) - sizes[order]
        self.levels = levels + starts[:, None]  # by factor and row: a place in the vector
        self.split, self.size = len(self.copies), int(sizes.sum())
        self.rest = self.size - self.split
        self.prior, self.identity = np.append(self.copies, np.ones(self.rest)), np.eye(self.rest)
        # By factor, other factor and row: a place in the curvature's last `rest` columns.
        self.cells = self.levels[:, None] * self.rest + self.levels[self.others] - self.split
        self.mode = np.zeros(self.size)
        self.nodes, weights = np.polynomial.hermite_e.hermegauss(points)
        self.log_weights = np.log(weights / weights.sum()) + self.nodes**2 / 2

    def by_condition(self, values: Array) -> Array:
        return _sums(self.conditions, values)

    def by_level(self, sds: Array, values: Array) -> Array:
        return _sums(self.levels.ravel(), (sds[:, None] * values).ravel())

    def loss(self, parameters: Array) -> tuple[float, Array]:
        """The negative log-likelihood and its exact gradient."""
        log_odds, sds = parameters[: -len(self.levels)], parameters[-len(self.levels) :]
        eta, fit, precision = self._find_mode(log_odds[self.conditions], sds)
        p, u = expit(eta), self.mode[self.levels]
        residuals, weights = self.successes - self.trials * p, self.trials * p * (1 - p)
        direct, of_sds, pull, stretch = residuals, u @ residuals, np.zeros(self.size), np.ones(1)
        if len(self.nodes) > 1:
            fit, direct, of_sds, pull, stretch = self._quadrature(eta, sds[0], precision.diagonal)
        # The mode and the curvature at it follow the parameters, which is part of the gradient.
        spread = precision.inverse_by_row(sds) * weights * stretch
        skew = (sds @ spread) * (1 - 2 * p) / 2
        shift = precision.solve(self.by_level(sds, skew) - pull)[self.levels]
        moved = weights * (sds @ shift) - skew
        of_sds = of_sds + u @ moved - shift @ residuals - spread.sum(axis=1)
        slope = np.append(self.by_condition(direct + moved), of_sds)
        return precision.log_determinant / 2 - fit, -slope

    def curvature(self, parameters: Array, free: Indices) -> Array:
        changes = [
            (self.loss(parameters + step)[1] - self.loss(parameters - step)[1])[free]
            for step in _STEP * np.eye(len(parameters))[free]
        ]
        hessian = np.array(changes) / (2 * _STEP)
        return np.asarray((hessian + hessian.T) / 2)

    def _find_mode(self, fixed: Array, sds: Array) -> tuple[Array, float, "_Precision"]:
        """The likeliest intercepts, by Newton's method from the last ones."""
        step, best = np.zeros(self.size), -np.inf
        for _ in range(500):
            mode = self.mode + step
            eta = fixed + sds @ mode[self.levels]
            fit = float(self._fit(eta).sum() - self.prior @ mode**2 / 2)
            if fit < best - 1e-9 * (1 + abs(best)):  # it overshot
                step /= 2
                continue
            self.mode, best, p = mode, fit, expit(eta)
            precision = _Precision(self, sds, self.trials * p * (1 - p))
            slope = self.by_level(sds, self.successes - self.trials * p) - self.prior * mode
            step = precision.solve(slope)
            if np.abs(step).max() < 1e-10:
                break
        return eta, fit, precision

    def _fit(self, eta: Array) -> Array:
        failing = np.maximum(eta, 0) + np.log1p(np.exp(-np.abs(eta)))  # logaddexp, but quicker
        return np.asarray(self.successes * eta - self.trials * failing)

    def _quadrature(
        self, eta: Array, sd: float, precision: Array
    ) -> tuple[float, Array, Array, Array, Array]:
        """What Laplace takes at the mode, averaged over nodes around it; and how the nodes move."""
        (levels,) = self.levels
        offsets = np.outer(self.nodes, precision**-0.5)
        u, etas = self.mode + offsets, eta + sd * offsets[:, levels]
        fits = np.array([np.bincount(levels, row) for row in self._fit(etas)])
        terms = fits - u**2 / 2 + self.log_weights[:, None]
        by_level = np.logaddexp.reduce(terms)
        shares, residuals = np.exp(terms - by_level), self.successes - self.trials * expit(etas)
        residual = np.array([np.bincount(levels, row) for row in residuals])
        pull = shares * (sd * residual - u)
        return (
            float(by_level.sum()),
            (shares[:, levels] * residuals).sum(axis=0),
            np.array([(shares * residual * u).sum()]),
            pull.sum(axis=0),
            1 + (pull * offsets).sum(axis=0)[levels],
        )


class _Precision:
    """The curvature in the intercepts. Only what the largest factor leaves needs inverting."""

    def __init__(self, model: _Model, sds: Array, weights: Array) -> None:
        self.model, split, rest = model, model.split, model.rest
        self.own = model.levels[model.largest]
        self.diagonal = model.copies + sds[model.largest] ** 2 * np.bincount(self.own, weights)
        scaled = (sds[:, None] * sds[model.others])[:, :, None] * weights
        columns = _sums(model.cells.ravel(), scaled.ravel(), model.size * rest)
        columns = columns.reshape(model.size, rest)
        border, corner = columns[:split], columns[split:]
        self.ratio = border / self.diagonal[:, None]
        # LAPACK itself: at this size, SciPy's wrappers take longer than the work.
        self.root = dpotrf(model.identity + corner - border.T @ self.ratio)[0]

    @property
    def log_determinant(self) -> float:
        largest = self.model.copies @ np.log(self.diagonal / self.model.copies)
        return float(largest + 2 * np.log(self.root.diagonal()).sum())

    def solve(self, vector: Array) -> Array:
        head, tail = vector[: self.model.split], vector[self.model.split :]
        tail = self._by_complement(tail - head @ self.ratio)
        return np.concatenate([head / self.diagonal - self.ratio @ tail, tail])

    def inverse_by_row(self, sds: Array) -> Array:
        """By factor and row: the covariance of that intercept with the row's log-odds."""
        model, corner = self.model, self._by_complement(self.model.identity)
        border = -self.ratio @ corner
        diagonal = model.copies / self.diagonal - (border * self.ratio).sum(axis=1)
        shared = np.concatenate([border, corner]).ravel()[model.cells]
        found: Array = sds[model.others] @ shared
        found[model.largest] += sds[model.largest] * diagonal[self.own]
        found[model.others] += sds[model.largest] * shared[model.largest]
        return found

    def _by_complement(self, values: Array) -> Array:
        return dpotrs(self.root, values)[0] if self.model.rest else values
