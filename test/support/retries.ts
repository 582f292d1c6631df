/** Prints each test that passed only on another try, with why it had failed. */
export const retries = {
  onTestCaseResult(test) {
    const { state, errors = [] } = test.result();
    if (state !== 'passed') return;
    for (const { message } of errors)
      console.error(`RETRIED ${test.module.relativeModuleId} > ${test.fullName}\n${message}`);
  },
};
