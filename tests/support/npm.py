"""Made-up packages in a project's node_modules."""

import json


def install(project, files, name="shop", version="2.1.0", **manifest):
    """`files` maps names to texts. A text alone is index.d.ts."""
    project.write("package.json", json.dumps({"name": "app", "type": "module", "dependencies": {name: version}}))
    project.write(f"node_modules/{name}/package.json", json.dumps({"name": name, "version": version, **manifest}))
    for file, text in (files if isinstance(files, dict) else {"index.d.ts": files}).items():
        project.write(f"node_modules/{name}/{file}", text)
    return project
