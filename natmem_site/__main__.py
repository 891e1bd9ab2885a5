from natmem_site.cli import main

main()
