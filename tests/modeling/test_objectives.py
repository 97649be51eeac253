import math

import pytest
import torch

from sortal.modeling.network import Outputs
from sortal.modeling.objectives import Objective
from sortal.modeling.objectives.binary import binary_loss
from sortal.modeling.objectives.clsc import clsc_loss, propagate_labels, transition_matrix
from sortal.settings import ObjectiveSettings
from sortal.taxonomy import Taxonomy

TAXONOMY = Taxonomy(["/a/b/c", "/d"])  # classes: none, /a, /a/b, /a/b/c, /d
NAMES = ["marginal", "clean-only", "partial-label", "hierarchy", "clsc", "clsc-printed"]


@pytest.mark.parametrize(
    ("name", "probabilities"),
    [
        ("marginal", [0.2, 0.15 + 0.25]),
        ("clean-only", [0.2]),
        ("partial-label", [0.2, 0.25]),
        ("hierarchy", [0.2 + 0.4 * 0.3, 0.15 + 0.4 * (0.2 + 0.3)]),
    ],
)
def test_losses_by_hand(name, probabilities):
    logits = torch.tensor([[0.1, 0.3, 0.2, 0.15, 0.25]] * 2).log()
    candidates = torch.tensor([[0, 0, 1, 0, 0], [0, 0, 0, 1, 1]]).bool()
    loss = Objective(ObjectiveSettings(name=name), TAXONOMY)(Outputs(logits, logits), candidates)
    assert loss.item() == pytest.approx(-sum(map(math.log, probabilities)) / len(probabilities))


def plain_clsc(z, allowed, chain_length, steps, as_printed):
    """Equations 4 to 11, one number at a time. Returns the posterior and the loss."""
    rows, types = range(len(z)), range(len(allowed[0]))

    def normalised(matrix):
        return [[value / sum(row) for value in row] for row in matrix]

    def product(left, right):
        return [[sum(a * b for a, b in zip(x, y, strict=True)) for y in right] for x in left]

    def transposed(matrix):
        return list(zip(*matrix, strict=True))

    h = normalised([[math.exp(it / math.sqrt(len(z[0]))) for it in row] for row in product(z, z)])
    phi = normalised(allowed)
    for _ in range(steps):
        spread = product(h, transposed(phi))
        phi = normalised([[spread[i][k] * allowed[i][k] for k in types] for i in rows])
    mass = [sum(column) if as_printed else min(sum(column), 1) for column in transposed(phi)]
    t = product([[phi[i][k] / mass[k] if mass[k] else 0 for k in types] for i in rows], phi)
    e = product(phi, phi)
    masked = [[h[i][j] * e[i][j] for j in rows] for i in rows]
    loss, chain = 0, h
    for step in range(1, chain_length + 1):
        total = sum(t[i][j] * math.log(max(chain[i][j], 1e-10)) for i in rows for j in rows)
        loss -= total / len(z) ** 2 / (chain_length if as_printed else step)
        chain = product(masked, transposed(chain))
    return phi, loss


@pytest.mark.parametrize("as_printed", [False, True])
@pytest.mark.parametrize(("seed", "chain_length", "steps"), [(0, 1, 200), (1, 4, 200), (2, 8, 3)])
def test_clsc_matches_a_plain_loop_over_the_equations(seed, chain_length, steps, as_printed):
    torch.manual_seed(seed)
    z = torch.randn(7, 3, dtype=torch.float64).requires_grad_()
    candidates = torch.rand(7, 5) < 0.25
    candidates[range(7), torch.randint(4, (7,))] = True
    candidates[:, 4] = False  # a type that the batch lacks

    def plain(vectors):
        return plain_clsc(
            vectors.tolist(), candidates.int().tolist(), chain_length, steps, as_printed
        )

    posterior, expected = plain(z)
    loss = clsc_loss(
        z, candidates, chain_length=chain_length, propagation_steps=steps, as_printed=as_printed
    )
    loss.backward()
    found = propagate_labels(transition_matrix(z), candidates, steps=steps)
    assert torch.allclose(found, torch.tensor(posterior, dtype=z.dtype), atol=1e-5)
    assert loss.item() == pytest.approx(expected, abs=1e-6)
    nudges = torch.eye(z.numel(), dtype=z.dtype).view(-1, *z.shape) * 1e-5
    slopes = [(plain(z + nudge)[1] - plain(z - nudge)[1]) / 2e-5 for nudge in nudges]
    assert z.grad.flatten().tolist() == pytest.approx(slopes, abs=1e-4)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("scale", [1, 100])
@pytest.mark.parametrize(
    "candidates", [[[0, 1, 0, 0, 0]], [[0, 1, 0, 0, 1]], [[0, 1, 0, 0, 1], [0, 0, 1, 1, 0]] * 3]
)
def test_losses_and_gradients_stay_finite(name, dtype, scale, candidates):
    torch.manual_seed(0)
    values = (torch.randn(len(candidates), 5) * scale).to(dtype).requires_grad_()
    with torch.autocast("cpu", enabled=dtype == torch.bfloat16):
        objective = Objective(ObjectiveSettings(name=name), TAXONOMY)
        loss = objective(Outputs(values, values), torch.tensor(candidates).bool())
    loss.backward()
    assert loss.isfinite()
    assert values.grad.isfinite().all()


def test_the_loss_by_granularity_skips_what_a_mention_has_no_type_in():
    logits = torch.tensor([[0.5, 0.8, 0.4, 0.3], [0.5, 0.6, 0.9, 0.9]]).logit()
    truths = torch.tensor([[0, 1, 1, 0], [0, 1, 0, 0]]).bool()
    general, fine = -math.log(0.8 * 0.6) / 2, -math.log(0.4 * 0.7) / 2
    loss = binary_loss(logits, truths, [torch.tensor([1]), torch.tensor([2, 3])])
    assert loss.item() == pytest.approx(general + fine)
    plain = -math.log(0.8 * 0.4 * 0.7 * 0.6 * 0.1 * 0.1) / 2
    assert binary_loss(logits, truths, []).item() == pytest.approx(plain)
