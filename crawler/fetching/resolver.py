"""The guard on addresses. Every connection asks the resolver first, even one to a literal address.

So it covers redirects, odd spellings of an address, and a name whose answer changes: the addresses that
were checked are the ones that are connected to.
"""

import socket
from typing import Any, Self

from scrapy.crawler import Crawler
from twisted.internet._resolver import GAIResolver

from crawler.fetching.addresses import AddressPolicy

refused: dict[str, str] = {}
"""Host names whose last answer held nothing permitted, each with an address. Twisted passes on no cause."""


class GuardedResolver:
    def __init__(self, reactor: Any, policy: AddressPolicy) -> None:
        self._reactor, self._policy = reactor, policy

    @classmethod
    def from_crawler(cls, crawler: Crawler, reactor: Any) -> Self:
        return cls(reactor, crawler.settings["CRAWL_RULES"].addresses)

    def install_on_reactor(self) -> None:
        self._reactor.installNameResolver(GAIResolver(self._reactor, getaddrinfo=self._permitted_answers))

    def _permitted_answers(self, host: Any, *arguments: Any, **options: Any) -> list[Any]:
        answers = socket.getaddrinfo(host, *arguments, **options)
        permitted = [answer for answer in answers if self._policy.permits(str(answer[4][0]))]
        if permitted:
            refused.pop(host, None)
        else:
            refused[host.encode("idna").decode()] = str(answers[0][4][0])
        return permitted
