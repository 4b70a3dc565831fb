"""The shipped model: linear unigram and bigram scores, then heads for rating and topics."""
