import multiprocessing
import pickle
from functools import partial

import numpy as np
import pytest

import samelight as sl

torch = pytest.importorskip("torch", reason="torch is not installed; no extra requires it")


@pytest.fixture(scope="module")
def batch(views):
    return torch.from_numpy(np.array(views[1][:2])).permute(0, 3, 1, 2).contiguous()


harmonized = partial(sl.harmonize, reference=0, channel_axis=1)


@pytest.mark.parametrize("name", ["uint8", "uint16", "float16", "bfloat16", "float32", "float64"])
def test_a_tensor_comes_back_in_its_dtype(batch, name):
    dtype = getattr(torch, name)
    given = (batch.double() * {"uint8": 1, "uint16": 257}.get(name, 1 / 255)).to(dtype)
    before = given.clone()
    array = (given.float() if name == "bfloat16" else given).permute(0, 2, 3, 1).numpy()
    expected = torch.from_numpy(sl.harmonize(array, reference=0)).permute(0, 3, 1, 2).to(dtype)
    found = harmonized(given)
    torch.testing.assert_close(found, expected, rtol=0, atol=0)
    assert found.is_contiguous()
    assert torch.equal(given, before)
    assert not torch.equal(found, before)


def test_every_door_detaches_what_needs_gradients(batch):
    plain = batch / 255
    tracked = plain.clone().requires_grad_() * 1
    mask = torch.ones_like(tracked[0, :1], dtype=torch.bfloat16, requires_grad=True)
    album = sl.Album(tracked, channel_axis=1)
    album.pin(1)
    result = pickle.loads(pickle.dumps(album.solve()))
    expected = sl.transfer(*plain, channel_axis=0)
    for found in (
        sl.transfer(*tracked, channel_axis=0, masks=(mask, None)),
        sl.transfer(tracked[:1], tracked[1:], channel_axis=1)[0],
        sl.harmonize(list(tracked), reference=1, channel_axis=0)[0],
        result.images()[0],
        result[0].correction.apply(tracked[0], channel_axis=0),
    ):
        assert not found.requires_grad
        torch.testing.assert_close(found, expected, rtol=0, atol=1 / 255)
    assert sl.match(*tracked, channel_axis=0).linked


def test_a_tensor_goes_back_to_its_device(batch):
    if not torch.accelerator.is_available():
        pytest.skip("there is no GPU")
    given = batch.to(torch.accelerator.current_accelerator())
    torch.testing.assert_close(harmonized(given), harmonized(batch).to(given.device))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_inside_a_data_loaders_workers(batch, start):
    if start not in multiprocessing.get_all_start_methods():
        pytest.skip(f"no {start}")
    images = (batch / 255).bfloat16()
    expected = harmonized(images)  # before the fork, so that the child inherits a used library
    loader = torch.utils.data.DataLoader(
        [images, images[1:]],
        batch_size=None,
        collate_fn=harmonized,
        num_workers=2 if start == "fork" else 1,
        multiprocessing_context=start,
        timeout=120,
    )
    whole, last = loader
    torch.testing.assert_close(whole, expected, rtol=0, atol=0)
    torch.testing.assert_close(last, images[1:], rtol=0, atol=0)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_aligned_tensors(batch, dtype):
    truth = batch[:1] / 255
    clip = torch.cat([truth, 0.8 * truth]).to(dtype).requires_grad_()
    one = sl.transfer(clip[1:], clip[0], aligned=True, channel_axis=-3)
    both = harmonized(clip, aligned=True)
    assert (one.dtype, one.shape, one.requires_grad) == (dtype, truth.shape, False)
    assert torch.equal(both[1:], one)
    assert (one - truth).abs().mean() < 0.005
