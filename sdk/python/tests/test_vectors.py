"""The cases of tests/vectors/, which tests/unit/vectors_test.cpp runs against the C++."""

import asyncio
import json
import os
import shutil
from base64 import b64decode
from pathlib import Path

import pytest
import stet
from stet import _globs as globs
from stet import _trees as trees
from stet._api import Api
from stet._store import upload
from stet._worker.checkout import Checkout
from stet._worker.credentials import Credential
from stet._worker.leaks import LeakSearch
from stet._worker.masking import CHUNK_BYTES, Mask


def each_case(name):
    cases = json.loads((Path(__file__).parents[3] / f"tests/vectors/{name}.json").read_bytes())
    return pytest.mark.parametrize("case", cases, ids=lambda it: it.get("about") or it["glob"])


def remove(path):
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def write_files(root, files):
    for name, content in files.items():
        kind, text = ("file", content) if isinstance(content, str) else next(iter(content.items()))
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        remove(path)
        if kind == "link":
            os.symlink(text, path)
        else:
            path.write_bytes(text.encode())
            path.chmod(0o755 if kind == "executable" else 0o644)


@each_case("globs")
def test_globs(case):
    paths = case["matches"] + case["misses"]
    assert [it for it in paths if globs.matches(case["glob"], it)] == case["matches"]
    folders = case.get("enters", []) + case.get("skips", [])
    assert [it for it in folders if globs.reaches_into(case["glob"], it)] == case.get("enters", [])


@each_case("ignore_rules")
def test_ignore_rules(case):
    rules = [rule for file in case["files"] for rule in globs.read_rules(**file)]
    paths = case["ignored"] + case["kept"]
    ignored = [it for it in paths if globs.is_ignored(rules, it.rstrip("/"), it.endswith("/"))]
    assert ignored == case["ignored"]


@each_case("trees")
def test_trees(case, tmp_path):
    write_files(tmp_path, case["files"])
    files, _ = trees.scan(tmp_path, (), [], lambda *_: False)
    assert trees.pack(files, []) == case["digest"]


@each_case("folders")
def test_folders(case):
    listing = case["listing"].encode()
    if case["is_sound"]:
        assert len(trees.decode_folder(listing, "it")) == listing.count(0) // 3
    else:
        with pytest.raises(stet.Error, match="is no tree"):
            trees.decode_folder(listing, "it")


@each_case("checkouts")
def test_checkouts(case, tmp_path):
    plan = {"edits": True, "witnessed": True}
    if glob := case.get("report"):
        plan |= {"leftOut": [glob], "reports": [{"evidence": "it", "glob": glob}]}
    write_files(tmp_path / "before", case["subject"])
    before = trees.entries_of(tmp_path / "before", case["subject"])

    async def attempt():
        api = Api(None, None, None, None, 30)
        checkout, artifacts = Checkout(plan, Mask([]), {}, []), []
        subject = trees.pack(before, artifacts)
        await upload(api, artifacts)
        await checkout.fill(api, subject, {})
        for path in case.get("remove", ()):
            remove(checkout.folder("work") / path)
        write_files(checkout.folder("work"), case["write"])
        result = checkout.collect([], {}) | await checkout.take_edit(api, artifacts)
        await upload(api, artifacts)
        after = await trees.download(api, result["subject"], tmp_path / "after")
        await checkout.remove()
        api.close_idle()
        return result, after

    result, after = asyncio.run(attempt())
    assert sorted(it for it in before | after if before.get(it) != after.get(it)) == case["edit"]
    assert sorted(result["ignored"]) == case.get("ignored", [])
    assert sorted(result["changed"]) == case.get("changed", [])
    reports = [b64decode(it["path"]).decode() for it in result["reports"]]
    assert sorted(reports) == case.get("reports", [])


@each_case("masking")
def test_masking(case, tmp_path):
    mask = Mask(case["secrets"])
    for text, shown in case["texts"]:
        assert mask.hide_text(text) == shown
        # In the file, it lies across the end of a chunk.
        (tmp_path / "file").write_bytes(b"." * (CHUNK_BYTES - 2) + text.encode())
        assert mask.finds_in_file(tmp_path / "file") == (text != shown)


@each_case("leaks")
def test_leaks(case, tmp_path):
    texts = {str(number): it for number, it in enumerate(case["leaks"] + case["harmless"])}
    write_files(tmp_path, texts)
    search = LeakSearch(None, tmp_path, {}, trees.entries_of(tmp_path, texts))
    for known in (({"KEY": case["secret"]}, []), ({}, [Credential("KEY", case["secret"])])):
        assert [texts[path] for path in asyncio.run(search.run(*known))] == case["leaks"]
