const [count = "", kubeconfig, context = "bench", perStack = count] = process.argv.slice(2);

/** What each contender's program is started with. */
export const given = { count: Number(count), kubeconfig, context, perStack: Number(perStack) };
