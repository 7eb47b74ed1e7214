"""Remote machines, spoken to over the VM protocol, and the choice between them and the local sandbox."""
