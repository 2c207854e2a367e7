"""Maximum likelihood for a logistic model with one random intercept.

The data are counts with a row per group and a column per condition. The parameters are each
condition's log-odds, then the groups' SD. A group's integral is taken by adaptive Gauss-Hermite
quadrature, which with one point is Laplace's approximation: the two methods of lme4's glmer.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, logit, logsumexp
from threadpoolctl import ThreadpoolController

Array = NDArray[np.float64]

_SINGULAR_BELOW = 1e-4
_LARGEST_SD = 30.0
_STEP = 1e-5
_THREADS = ThreadpoolController()


@dataclass(frozen=True)
class Fit:
    log_odds: list[float]
    covariance: list[list[float]]
    sd: float
    log_likelihood: float


def maximise(successes: list[list[int]], trials: list[list[int]], points: int) -> Fit | None:
    """The best fit, or None if the likelihood has no clear peak."""
    with _THREADS.limit(limits=1):  # at this size, further threads only wait for each other
        return _maximise(successes, trials, points)


def _maximise(successes: list[list[int]], trials: list[list[int]], points: int) -> Fit | None:
    model = _Model(np.array(successes, dtype=float), np.array(trials, dtype=float), points)
    pooled = logit(model.successes.sum(axis=0) / model.trials.sum(axis=0))
    bounds = [(-200.0, 200.0)] * len(pooled) + [(-_LARGEST_SD, _LARGEST_SD)]
    # The SD may go negative, as the likelihood is symmetric: 0 is then no boundary to stick to.
    searches = [
        minimize(
            model.loss, np.append(pooled, sd), jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-14
        )
        for sd in (0.5, 2.0)
    ]
    best = min(searches, key=lambda search: search.fun)
    boundary = np.append(pooled, 0.0)
    loss = model.loss(boundary)[0]
    if abs(best.x[-1]) < _SINGULAR_BELOW or loss <= best.fun + 1e-10:
        variances = 1 / (model.trials.sum(axis=0) * expit(pooled) * expit(-pooled))
        return Fit(pooled.tolist(), np.diag(variances).tolist(), 0.0, -loss)
    return _polished(model, best.x)


def _polished(model: "_Model", parameters: Array) -> Fit | None:
    for _ in range(10):
        loss, slope = model.loss(parameters)
        curvature = model.curvature(parameters)
        if abs(parameters[-1]) >= _LARGEST_SD or np.linalg.eigvalsh(curvature)[0] <= 1e-9:
            return None
        covariance = np.linalg.inv(curvature)
        step = covariance @ slope
        if np.abs(step).max() < 1e-7:
            sd = abs(float(parameters[-1]))
            return Fit(parameters[:-1].tolist(), covariance[:-1, :-1].tolist(), sd, -loss)
        parameters = parameters - step
    return None


class _Model:
    def __init__(self, successes: Array, trials: Array, points: int) -> None:
        self.successes, self.trials = successes, trials
        self.nodes, weights = np.polynomial.hermite_e.hermegauss(points)
        self.log_weights = np.log(weights / weights.sum()) + self.nodes**2 / 2

    def loss(self, parameters: Array) -> tuple[float, Array]:
        """The negative log-likelihood and its exact gradient."""
        log_odds, sd = parameters[:-1], parameters[-1]
        mode = self._modes(log_odds, sd)
        scale, mode_slope, log_scale_slope = self._adaptation(log_odds, sd, mode)
        offsets = scale[:, None] * self.nodes
        u = mode[:, None] + offsets
        eta = log_odds + sd * u[:, :, None]
        successes, trials = self.successes[:, None, :], self.trials[:, None, :]
        fit = (successes * eta - trials * np.logaddexp(0, eta)).sum(axis=2)
        terms = fit - u**2 / 2 + self.log_weights
        by_group = logsumexp(terms, axis=1)
        shares = np.exp(terms - by_group[:, None])
        residuals = successes - trials * expit(eta)
        residual = residuals.sum(axis=2)
        direct = np.append(np.einsum("gk,gkc->c", shares, residuals), (shares * residual * u).sum())
        # The nodes follow the parameters, so their movement is part of the gradient.
        pull = shares * (sd * residual - u)
        moved = pull.sum(axis=1) @ mode_slope + (1 + (pull * offsets).sum(axis=1)) @ log_scale_slope
        return -float((by_group + np.log(scale)).sum()), -(direct + moved)

    def curvature(self, parameters: Array) -> Array:
        changes = [
            self.loss(parameters + step)[1] - self.loss(parameters - step)[1]
            for step in _STEP * np.eye(len(parameters))
        ]
        hessian = np.array(changes) / (2 * _STEP)
        return np.asarray((hessian + hessian.T) / 2)

    def _modes(self, log_odds: Array, sd: float) -> Array:
        """Each group's likeliest standardised intercept, by Newton's method."""
        mode = np.zeros(len(self.trials))
        # Beyond one logit a step, Newton can overshoot for ever.
        longest = 1 / max(abs(sd), 1e-12)
        for _ in range(300):
            p = expit(log_odds + sd * mode[:, None])
            slope = sd * (self.successes - self.trials * p).sum(axis=1) - mode
            step = slope / (1 + sd**2 * (self.trials * p * (1 - p)).sum(axis=1))
            mode += np.clip(step, -longest, longest)
            if np.abs(step).max() < 1e-10:
                break
        return mode

    def _adaptation(self, log_odds: Array, sd: float, mode: Array) -> tuple[Array, Array, Array]:
        """The nodes' scale around each mode, and how mode and log scale follow the parameters."""
        p = expit(log_odds + sd * mode[:, None])
        weights = self.trials * p * (1 - p)
        skews = weights * (1 - 2 * p)
        weight, skew = weights.sum(axis=1), skews.sum(axis=1)
        precision = 1 + sd**2 * weight
        residual = (self.successes - self.trials * p).sum(axis=1)
        mode_slope = np.column_stack([-sd * weights, residual - sd * mode * weight])
        mode_slope /= precision[:, None]
        precision_slope = np.column_stack([sd**2 * skews, 2 * sd * weight + sd**2 * skew * mode])
        precision_slope += sd**3 * skew[:, None] * mode_slope
        return precision**-0.5, mode_slope, -precision_slope / (2 * precision[:, None])
