/** Every watcher of the sandbox's state folder, whether or not it holds the lease. */
export async function watchersOf(box) {
  const withEnvironments = await box.must('ps', ['axeww', '-o', 'pid=', '-o', 'command=']);
  return withEnvironments
    .split('\n')
    .filter((line) => /\/ad(\.cjs)? watch /.test(line) && line.includes(`AGENT_DASHBOARD_DIR=${box.state}`))
    .map((line) => Number.parseInt(line, 10));
}
