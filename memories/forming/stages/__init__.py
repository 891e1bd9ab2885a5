"""The stages of forming, each beside its prompt. The method is Nemori (Ma, Nan and Wu, ACL 2026)."""
