from cbird_site.cli import main

main()
