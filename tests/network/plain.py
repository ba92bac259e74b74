"""The slow, obvious twin of the core's networks and solvers."""

import numpy as np

TRANSFERS = {
    "tansig": np.tanh,
    "logsig": lambda net: 1 / (1 + np.exp(-net)),
    "purelin": lambda net: net,
    "poslin": lambda net: np.where(net.real > 0, net, 0),
    "softmax": lambda net: np.exp(net) / np.exp(net).sum(axis=1, keepdims=True),
    "hardlim": lambda net: 1.0 * (net >= 0),
    "hardlims": lambda net: 2.0 * (net >= 0) - 1,
}


def outputs(net, weights, x):
    read = x
    for units, transfer in zip(net.sizes[1:], net.transfers, strict=True):
        own, weights = np.split(weights, [units * (1 + read.shape[1])])
        matrix = own.reshape(units, -1, order="F")
        result = TRANSFERS[transfer](matrix[:, 0] + read @ matrix[:, 1:].T)
        read = np.hstack([read, result]) if net.cascade else result
    return result


def derivatives(function, weights):
    """A column for each weight, by a complex step: a finite difference without cancellation."""
    steps = 1e-30j * np.eye(len(weights))
    return np.stack([np.imag(function(weights + step)) / 1e-30 for step in steps], axis=-1)


def jacobian(net, weights, x):
    return derivatives(lambda moved: outputs(net, moved, x).ravel(), weights)


def performance(net, weights, x, t, name="mse"):
    y = outputs(net, weights, x)
    if name == "crossentropy":
        complement = (1 - t) * np.log(1 - y) if net.transfers[-1] == "logsig" else 0
        return -(t * np.log(y) + complement).mean()
    return ((t - y) ** 2).sum() / (t.size if name == "mse" else 1)


def gradient(net, weights, x, t, name="mse"):
    return derivatives(lambda moved: performance(net, moved, x, t, name), weights)


def lm_step(net, x, t, mu, decay, divisor, entropy=False):
    weights = net.weights
    slopes, errors = jacobian(net, weights, x), (t - outputs(net, weights, x)).ravel()
    y = outputs(net, weights, x).ravel()
    # Under the cross-entropy of logsig outputs, each error counts by half its inverse variance.
    weighed = slopes.T / (2 * y * (1 - y)) if entropy else slopes.T
    curvature = weighed @ slopes / divisor + (mu + decay) * np.eye(len(weights))
    return np.linalg.solve(curvature, weighed @ errors / divisor - decay * weights)


def descent(net, x, t, rates, mc):
    weights, step = net.weights, None
    for rate in rates:
        downhill = -rate * gradient(net, weights, x, t)
        step = downhill if step is None else mc * step + (1 - mc) * downhill
        weights = weights + step
    return weights


def adaptive(net, x, t, epochs, lr, mc):
    """Returns the performance of each epoch."""
    weights, record = net.weights, [performance(net, net.weights, x, t)]
    step = -lr * gradient(net, weights, x, t)
    for _ in range(epochs):
        slope = gradient(net, weights, x, t)
        step = mc * step - (1 - mc) * lr * slope
        trial = performance(net, weights + step, x, t)
        if trial > 1.04 * record[-1]:
            lr *= 0.7
            step, trial = -lr * slope, record[-1]
        else:
            weights, lr = weights + step, lr * (1.05 if trial < record[-1] else 1)
        record.append(trial)
    return record


def resilient(net, x, t, epochs):
    weights, steps, before = net.weights, 0.07, gradient(net, net.weights, x, t)
    for _ in range(epochs):
        slope = gradient(net, weights, x, t)
        steps = steps * np.select([slope * before > 0, slope * before < 0], [1.2, 0.5], 1)
        weights, before = weights - steps * np.sign(slope), slope
    return weights


def conjugate(net, x, t, epochs):
    """Møller's steps as MATLAB takes them. Returns the performance of each epoch."""
    weights, damping, earlier_damping, success = net.weights, 5e-7, 0, True
    slope, record = gradient(net, weights, x, t), [performance(net, weights, x, t)]
    direction = -slope
    for epoch in range(epochs):
        length = direction @ direction
        if success:
            reach = 5e-5 / np.sqrt(length)
            delta = direction @ (gradient(net, weights + reach * direction, x, t) - slope) / reach
        delta += (damping - earlier_damping) * length
        if delta <= 0:
            delta, damping = damping * length - delta, 2 * (damping - delta / length)
        fall = -direction @ slope
        trial = weights + fall / delta * direction
        gain = 2 * delta * (record[-1] - performance(net, trial, x, t)) / fall**2
        success, earlier_damping = gain >= 0, damping * (gain < 0)
        if success:
            weights, before, slope = trial, slope, gradient(net, trial, x, t)
            kept = (slope @ slope - slope @ before) / fall if epoch % len(weights) else 0
            direction = kept * direction - slope
        damping /= 4 if gain >= 0.75 else 1
        damping += delta * (1 - gain) / (direction @ direction) if gain < 0.25 else 0
        record.append(performance(net, weights, x, t))
    return record


def bayesian(net, x, t, epochs):
    """Returns the weights of the epoch with the lowest error."""
    weights, mu, identity = net.weights, 0.005, np.eye(len(net.weights))
    determined, beta, kept = len(weights), 1 / t.size, [weights]
    for _ in range(epochs):
        errors = (t - outputs(net, weights, x)).ravel()
        alpha = determined / (2 * weights @ weights)
        beta = (t.size - determined) / (2 * errors @ errors) if t.size > determined else beta

        def cost(at, alpha=alpha, beta=beta):
            return beta * performance(net, at, x, t, "sse") + alpha * at @ at

        slopes = jacobian(net, weights, x)
        while True:
            curvature = beta * slopes.T @ slopes + (mu + alpha) * identity
            trial = weights + np.linalg.solve(curvature, beta * slopes.T @ errors - alpha * weights)
            if cost(trial) < cost(weights):
                break
            mu *= 10
        weights, mu = trial, mu / 10
        slopes = jacobian(net, weights, x)
        inverse = np.linalg.inv(beta * slopes.T @ slopes + alpha * identity)
        determined = len(weights) - alpha * np.trace(inverse)
        kept.append(weights)
    return min(kept, key=lambda at: performance(net, at, x, t))
