<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="1" failures="0" skipped="0" tests="1" time="0.289" timestamp="2026-12-25T19:13:57.483916+00:00" hostname="localhost"><testcase classname="" name="tests.test_unloadable" time="0.000"><error message="collection failure">ImportError while importing test module '/project/python/tests/test_unloadable.py'.
Hint: make sure your test modules/packages have valid Python names.
Traceback:
/python/lib/python3.11/importlib/__init__.py:126: in import_module
    return _bootstrap._gcd_import(name[level:], package, level)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
tests/test_unloadable.py:1: in &lt;module&gt;
    raise ImportError("no driver")
E   ImportError: no driver</error></testcase></testsuite></testsuites>