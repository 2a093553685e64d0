from tagbeam.cli import main

main(prog_name="tagbeam")
