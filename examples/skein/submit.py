"""Submit a Skein spec and wait for its result: `skein application submit` returns at once, whatever follows."""

import argparse
import sys
import time

import skein


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spec", help="a file from dist/skein")
    parser.add_argument("--hour", help="refine only this UTC hour, such as 2024-02-15T00")
    args = parser.parse_args()

    spec = skein.ApplicationSpec.from_file(args.spec)
    if args.hour:
        spec.master.env["REFINE_HOUR"] = args.hour

    with skein.Client() as client:
        app_id = client.submit(spec)
        print(app_id, flush=True)
        while (report := client.application_report(app_id)).state not in ("FINISHED", "FAILED", "KILLED"):
            time.sleep(2)

    print(report.final_status, report.diagnostics)
    return 0 if report.final_status == "SUCCEEDED" else 1


if __name__ == "__main__":
    sys.exit(main())
