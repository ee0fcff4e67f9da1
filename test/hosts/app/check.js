// The program that every host runs. It reports what it saw, and the test judges that.
import * as tfn from "tfn";

export async function check(origin, options) {
  try {
    const backend = await tfn.init(options);
    const outputs = [];
    for (const { url, inputs, output } of await (await fetch(`${origin}/cases.json`)).json()) {
      if (!inputs) {
        const file = await (await fetch(origin + url)).blob();
        outputs.push(Array.from(await (await tfn.decodeImage(file, { size: [1, 2] })).data()));
        continue;
      }
      const model = await tfn.loadModel(origin + url);
      const feeds = Object.entries(inputs).map(([name, args]) => [name, tfn.tensor(...args)]);
      const results = await model.run(Object.fromEntries(feeds));
      outputs.push(Array.from(await results[output].data()));
      model.dispose();
    }
    return { backend: { ...backend }, outputs };
  } catch (error) {
    return { error: { code: error.code, message: error.message } };
  }
}
