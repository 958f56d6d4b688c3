// A plain cdk8s app with one chart for each stream. It reads the same profiles and writes the same documents, but it is
// handed those ready-made: it validates, sizes and checks nothing.
import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { ApiObject, App, Chart, Yaml } from 'cdk8s';
import { parse } from 'yaml';

const documents = JSON.parse(readFileSync('documents.json', 'utf8'));
const app = new App({ outdir: 'out/kubernetes' });
mkdirSync('out/skein', { recursive: true });

const platform = new Chart(app, 'platform');
for (const object of documents.platform) new ApiObject(platform, object.kind, object);
for (const file of readdirSync('profiles/streams')) {
  // Not Yaml.load, which starts a process for each file.
  const name = parse(readFileSync(`profiles/streams/${file}`, 'utf8')).name.replaceAll('.', '-');
  new ApiObject(new Chart(app, name), 'job', documents[name]);
  Yaml.save(`out/skein/${name}.yaml`, [documents[`skein ${name}`]]);
}
app.synth();
