// A plain cdk8s app with one chart for each stream. It is handed the finished documents, so it only has to write them.
import { mkdirSync, readFileSync } from 'node:fs';
import { ApiObject, App, Chart, Yaml } from 'cdk8s';

const [documents, outdir] = process.argv.slice(2);
const app = new App({ outdir: `${outdir}/kubernetes` });
mkdirSync(`${outdir}/skein`, { recursive: true });
for (const document of JSON.parse(readFileSync(documents, 'utf8'))) {
  if (document.kind) new ApiObject(new Chart(app, document.metadata.name), 'job', document);
  else Yaml.save(`${outdir}/skein/${document.name}.yaml`, [document]);
}
app.synth();
