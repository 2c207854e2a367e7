"""Hugging Face models through the extra. What to expect comes from transformers, called here."""

import pytest

from runs.llm.connections import save_connection
from runs.llm.trials import check_connection
from runs.models import Call, Response
from tomlab.errors import InputError
from tomlab.labs.audit import COMMAND

FLAN = "google/flan-t5-small"
GPT_2 = "openai-community/gpt2"


@pytest.fixture
def here(transactional_db):
    return save_connection(name="Here", kind="local", model_names=[FLAN, GPT_2], by=COMMAND)


def test_flan_t5_answers_a_library_test_as_it_does_when_called_directly(collect, here):
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    settings = {"temperature": 0, "beams": 2, "max_tokens": 20, "option_probabilities": True}
    run = collect("false-belief", FLAN, here, **settings)
    assert run.job.state == "done", run.job.message
    assert Response.objects.filter(status__in=["answered", "truncated"]).count() == 36

    tokenizer = AutoTokenizer.from_pretrained(FLAN)
    model = AutoModelForSeq2SeqLM.from_pretrained(FLAN)
    for kind in ("open", "yes-no"):
        call = Call.objects.filter(wording__question__type=kind).first()
        prompt = tokenizer(call.request["messages"][0]["content"], return_tensors="pt")
        tokens = model.generate(**prompt, num_beams=2, max_new_tokens=20)[0]
        assert call.responses.get().text == tokenizer.decode(tokens, skip_special_tokens=True)
    first = model(**prompt, decoder_input_ids=tokens[None, :1]).logits[0, 0].softmax(-1)
    for option in ("Yes", "No"):
        spellings = tokenizer.convert_tokens_to_ids([f"▁{option}", f"▁{option.lower()}"])
        assert dict(call.probabilities)[option] == pytest.approx(
            first[spellings].sum().item(), abs=0.005
        )


def test_gpt_2_continues_the_prompt_with_the_seed_of_each_repetition(collect, here):
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    settings = {"form": "completion", "temperature": 0.9, "top_k": 40, "seed": 5, "max_tokens": 8}
    run = collect("sct", GPT_2, here, stories=1, repetitions=2, **settings)
    assert run.job.state == "done", run.job.message

    tokenizer = AutoTokenizer.from_pretrained(GPT_2)
    model = AutoModelForCausalLM.from_pretrained(GPT_2)
    for seed, call in zip((5, 6), Call.objects.order_by("sitting"), strict=True):
        prompt = tokenizer(call.request["prompt"], return_tensors="pt")
        torch.manual_seed(seed)
        tokens = model.generate(
            **prompt, do_sample=True, temperature=0.9, top_k=40, max_new_tokens=8
        )
        response = call.responses.get()
        assert (response.text, response.status) == (tokenizer.decode(tokens[0, -8:]), "truncated")


def test_a_model_that_cannot_be_loaded_is_named(transactional_db, tmp_path):
    empty = save_connection(name="Empty", kind="local", model_names=[str(tmp_path)], by=COMMAND)
    with pytest.raises(InputError, match=f"could not load {tmp_path}"):
        check_connection(empty)
