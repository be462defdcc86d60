<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="jest tests" tests="3" failures="1" errors="0" time="0.542">
  <testsuite name="sign" errors="0" failures="1" skipped="1" timestamp="2026-12-25T19:11:50" time="0.37" tests="3">
    <testcase classname="sign passes" name="sign passes" time="0.003">
    </testcase>
    <testcase classname="sign fails" name="sign fails" time="0.003">
      <failure>Error: expect(received).toBe(expected) // Object.is equality

Expected: 2
Received: 1
    at Object.toBe (/project/jest/mixed.test.js:5:39)
    at Promise.finally.completed (/project/jest/node_modules/jest-circus/build/jestAdapterInit.js:1834:28)
    at new Promise (&lt;anonymous&gt;)
    at callAsyncCircusFn (/project/jest/node_modules/jest-circus/build/jestAdapterInit.js:1774:10)
    at _callCircusTest (/project/jest/node_modules/jest-circus/build/jestAdapterInit.js:1167:40)
    at _runTestInContext (/project/jest/node_modules/jest-circus/build/jestAdapterInit.js:1103:3)
    at runTestWithContext (/project/jest/node_modules/jest-circus/build/jestAdapterInit.js:996:5)
    at _runTestsForDescribeBlockOnce (/project/jest/node_modules/jest-circus/build/jestAdapterInit.js:1008:11)
    at _runTestsForDescribeBlock (/project/jest/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at _runTestsForDescribeBlockOnce (/project/jest/node_modules/jest-circus/build/jestAdapterInit.js:1003:11)
    at _runTestsForDescribeBlock (/project/jest/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at run (/project/jest/node_modules/jest-circus/build/jestAdapterInit.js:789:3)
    at runAndTransformResultsToJestFormat (/project/jest/node_modules/jest-circus/build/jestAdapterInit.js:2300:21)
    at jestAdapter (/project/jest/node_modules/jest-circus/build/runner.js:111:19)
    at runTestInternal (/project/jest/node_modules/jest-runner/build/index.js:247:16)
    at runTest (/project/jest/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
    <testcase classname="sign is skipped" name="sign is skipped" time="0">
      <skipped/>
    </testcase>
    <testcase classname="sign is not written" name="sign is not written" time="0">
    </testcase>
  </testsuite>
</testsuites>