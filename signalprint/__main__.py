from signalprint.cli import app

app(prog_name="signalprint")
