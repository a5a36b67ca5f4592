<?xml version="1.0"?>
<opencv_storage><cascade>
<stageType>BOOST</stageType><featureType>HAAR</featureType><height>8</height><width>8</width>
<stages><_><stageThreshold>0.5</stageThreshold><weakClassifiers>
<_><internalNodes>0 -1 0 1e-2</internalNodes><leafValues>-1. 1.</leafValues></_>
</weakClassifiers></_></stages>
<features><_><rects><_>0 0 8 8 -1.</_><_>4 0 4 8 2.</_></rects><tilted>0</tilted></_></features>
</cascade></opencv_storage>
