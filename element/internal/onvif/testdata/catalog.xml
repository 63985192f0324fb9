<?xml version="1.0"?>
<!-- Stand-ins for the schemas that ONVIF's imports by URL. Scene descriptions use nothing from them. -->
<catalog xmlns="urn:oasis:names:tc:entity:xmlns:xml:catalog">
  <uri name="http://docs.oasis-open.org/wsn/b-2.xsd" uri="wsn.xsd"/>
  <uri name="https://www.w3.org/2005/05/xmlmime" uri="xmlmime.xsd"/>
  <uri name="https://www.w3.org/2003/05/soap-envelope" uri="soap.xsd"/>
  <uri name="https://www.w3.org/2004/08/xop/include" uri="xop.xsd"/>
</catalog>
