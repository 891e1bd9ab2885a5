from natmem_site.management.commands import serve


class Command(serve.Command):
    help = "Serve the pages and the API of a team deployment, and run no jobs."
    runs_jobs = False
