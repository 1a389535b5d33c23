<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><body><u who="#Ala">Dzień dobry.</u></body></text></TEI>
