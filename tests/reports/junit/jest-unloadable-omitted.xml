<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="jest tests" tests="4" failures="0" errors="0" time="0.697">
  <testsuite name="sign" errors="0" failures="0" skipped="3" timestamp="2026-12-25T19:11:51" time="0.396" tests="4">
    <testcase classname="sign passes" name="sign passes" time="0.005">
    </testcase>
    <testcase classname="sign fails" name="sign fails" time="0">
      <skipped/>
    </testcase>
    <testcase classname="sign is skipped" name="sign is skipped" time="0">
      <skipped/>
    </testcase>
    <testcase classname="sign is not written" name="sign is not written" time="0">
      <skipped/>
    </testcase>
  </testsuite>
</testsuites>