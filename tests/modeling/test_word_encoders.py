import torch
from support import marked
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from sortal.inference.passages import collate
from sortal.modeling.encoders.words import BiLstm
from sortal.modeling.tensors import on_arrays
from sortal.settings import EncoderSettings
from sortal.training.assembly import make_encoder


def test_the_bilstm_equals_pytorchs_on_packed_rows():
    torch.manual_seed(0)
    ours, packed = BiLstm(3, 4), torch.nn.LSTM(3, 4, batch_first=True, bidirectional=True)
    reverse = {f"{name}_reverse": it for name, it in ours.backward.state_dict().items()}
    packed.load_state_dict(ours.onward.state_dict() | reverse)
    inputs, lengths = torch.randn(3, 5, 3), torch.tensor([5, 3, 1])
    states = packed(pack_padded_sequence(inputs, lengths, batch_first=True))[0]
    real = torch.arange(5) < lengths[:, None]
    expected = pad_packed_sequence(states, batch_first=True)[0]
    assert torch.allclose(torch.cat(ours(inputs, lengths), dim=2)[real], expected[real], atol=1e-6)


@torch.no_grad()
def test_nfetc_follows_equations_1_to_3(glove):
    encoder = make_encoder(EncoderSettings(kind="nfetc", name=str(glove), lstm_size=5))
    [passage] = encoder.reader.passages([marked("We drove [through Paris] at night .")])
    words = encoder.table[passage.ids].float()
    placed = torch.cat([words, encoder.distances.weight[[8, 9, 10, 10, 11, 12, 13]]], dim=1)
    states = encoder.context.onward(placed)[0] + encoder.context.backward(placed.flip(0))[0].flip(0)
    context = (encoder.attention(states.relu()).softmax(dim=0) * states).sum(dim=0)
    expected = torch.cat([words[2:4].mean(dim=0), encoder.mention(words[1:5])[0][-1], context])
    found = on_arrays(encoder)(collate([passage], 0))
    assert torch.allclose(torch.from_numpy(found[0]), expected, atol=1e-5)


def test_the_papers_windows_are_kept_and_counted(glove):
    limits = {"context_words": 10, "max_words": 30, "max_mention_words": 13}
    reader = make_encoder(EncoderSettings(kind="nfetc", name=str(glove), **limits)).reader
    texts = [
        "a " * 20 + "[a] " + "a " * 20,
        "a " * 20 + "[" + "a " * 20 + "] " + "a " * 20,
        "[a] a",
    ]
    shapes = [(len(it.ids), *it.spans) for it in reader.passages(list(map(marked, texts)))]
    assert shapes == [(21, (10, 11)), (30, (8, 21)), (2, (0, 1))]
    assert sorted(reader.cuts.values()) == [1, 2]
