from composer.tokens.models.holder import Holder
from composer.tokens.models.token import Token, digest_of

__all__ = ["Holder", "Token", "digest_of"]
