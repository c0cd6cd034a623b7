from hardwire.cli import main

main(prog_name="hardwire")
