"""The child process: reads one call from stdin, and writes what it yields, or its error, to stdout."""

import os
import pickle
import threading

from lastcall.lsp.stdio import claim_stdin, claim_stdout
from lastcall.model import LastcallError

HEADER_BYTES = 8


def main() -> None:
    requests, results = claim_stdin(), claim_stdout()

    def end_with_the_server() -> None:
        requests.read()
        os._exit(0)

    def send(result: object) -> None:
        data = pickle.dumps(result)
        results.write(len(data).to_bytes(HEADER_BYTES) + data)
        results.flush()

    try:
        function, arguments = pickle.load(requests)
        threading.Thread(target=end_with_the_server, daemon=True).start()
        try:
            for result in function(*arguments):
                send(result)
        except LastcallError as error:
            send(LastcallError(str(error)))
    except (BrokenPipeError, EOFError, KeyboardInterrupt, pickle.UnpicklingError):
        os._exit(1)


if __name__ == "__main__":
    main()
