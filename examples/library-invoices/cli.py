import click
from billing import get_total


class Commands(click.MultiCommand):
    def list_commands(self, ctx):
        return ["add"]

    def get_command(self, ctx, name):
        return add


@click.command()
@click.argument("amounts", type=int, nargs=-1)
def add(amounts):
    click.echo(get_total(amounts, 20))


if __name__ == "__main__":
    Commands()()
